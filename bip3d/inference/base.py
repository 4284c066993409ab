"""What prediction and evaluation need from a detector, whether it is a trained network or a lifted 2D detector."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from bip3d.errors import Bip3dError, require
from bip3d.evaluation.results import Answer, Objects
from bip3d.inference.limits import MAX_VIEWS
from data_shards.scan import Description, Frame, Scan

if TYPE_CHECKING:
    from bip3d.inference.detector import Detector
    from bip3d.inference.network import NetworkDetector


class BaseDetector(ABC):
    """It encodes the views of one levelled room, and then answers any number of prompts about them."""

    classes: list[str]  # These are looked for when the caller names none.
    eval_views: int  # This many views of a room are used unless the caller says otherwise.
    thresholds: dict[str, float]  # the lowest score that is kept by default, for each task
    name: str  # the folder, URL or Hugging Face name that it came from, which is recorded with its boxes
    title: str  # what runs it, for progress bars
    task: str  # what it was trained for
    new_classes: Sequence[str] = ()  # those that fine-tuning added

    def view_count(self, views: int | None) -> int:
        count = self.eval_views if views is None else views
        require(0 < count <= MAX_VIEWS, f"the number of views must be between 1 and {MAX_VIEWS}, not {count}")
        return count

    def trained(self, purpose: str) -> "Detector":
        """Return this detector as a network in PyTorch, which `purpose` needs."""
        self.network(purpose)
        raise Bip3dError(f"{purpose} needs PyTorch's model: give the folder that {self.name} was exported from")

    def network(self, purpose: str) -> "NetworkDetector":
        """Return this detector as a trained network, which `purpose` needs."""
        raise Bip3dError(
            f"{purpose} needs a trained model: give `model=`. Without one, only class names are understood"
        )

    @abstractmethod
    def prepare(self, frame: Frame) -> Frame:
        """Return a capture's frame upright, and at the size that `encode` wants."""

    @abstractmethod
    def require_depth(self, frames: Sequence[Frame], name: str) -> None:
        """Refuse the scan `name` if its frames have no depth and this detector needs it."""

    @abstractmethod
    def check_prompt(self, phrases: Sequence[str], task: str) -> None:
        """Refuse phrases that cannot be read, and warn of those that will be understood poorly."""

    @abstractmethod
    def encode(self, scan: Scan) -> Any:
        """Do all the work that does not depend on the prompt. Every frame of `scan` is used."""

    @abstractmethod
    def detect_raw(self, scan: Any, classes: Sequence[str], benchmark: bool = True) -> Objects:
        """Return the best pairs of box and class in an encoded scan, best first, with no threshold."""

    @abstractmethod
    def ground_raw(self, scan: Any, descriptions: Sequence[Description], benchmark: bool = True) -> list[Answer]:
        """Return the best boxes for each description, as if it had been asked alone, with no threshold."""

    @abstractmethod
    def progress(self, views: Sequence[int], prompts: int) -> AbstractContextManager[None]:
        """Show a progress bar while rooms with these numbers of `views` are encoded, and asked `prompts` prompts."""


def has_depth(frame: Frame) -> bool:
    """Whether any pixel was measured. Some cameras write a map of zeros when they have no depth."""
    return frame.depth is not None and bool(frame.depth.any())
