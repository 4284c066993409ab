"""What every download from Hugging Face shares: telling its names from local paths, and the wording of failures."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bip3d.errors import Bip3dError


def is_hub_name(name: str) -> bool:
    """Whether `name` is OWNER/MODEL. If OWNER exists here it is a path, so that a mistyped path is not sent out."""
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) is not None and not Path(name).parent.exists()


@contextmanager
def fetching(name: str, advice: str = "", kind: str = "pretrained model") -> Iterator[None]:
    """Turn any failure to download or read the model `name` into an error that names it."""
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # transformers would warn of unused pretraining heads. We check the rest.
    try:
        yield
    except Bip3dError:
        raise
    except Exception as error:  # The hub, its HTTP client and each weights format have errors of their own.
        cause = " ".join(str(error).strip().split("\n")[:3]).rstrip(". ")
        raise Bip3dError(f"cannot load the {kind} {name}: {' '.join(cause.split())}{advice}") from error
    finally:
        logging.set_verbosity(verbosity)
