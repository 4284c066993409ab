"""A trained network as a detector, in PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor
from tqdm import tqdm

from bip3d.data.collate import pack_views
from bip3d.data.prompts import Tokens
from bip3d.data.transforms import WarpedViews, warp_frames
from bip3d.inference.devices import pick_device, pick_dtype
from bip3d.inference.network import NetworkDetector
from bip3d.inference.postprocess import Decoded
from bip3d.models.precision import Precision
from bip3d.models.structures import Encoding, Predictions, Prompts, Views
from bip3d.weights.folder import ModelBundle
from bip3d_kernels import backend_name
from data_shards.scan import Scan

# Descriptions are asked in batches. Under early fusion a batch holds at most this many image tokens, which on a GPU
# is two descriptions at 50 views. Under late fusion the tokens are shared, and the limit is on the queries.
_BATCH_TOKENS = {"cpu": 24_000, "cuda": 600_000}
_BATCH_QUERIES = {"cpu": 2048, "cuda": 32_768}


@dataclass
class EncodedScan:
    """A scan that has been through the backbones."""

    id: str
    views: Views
    features: Encoding


class Detector(NetworkDetector):
    """Runs `bundle` on the device where its network is. The network must be in evaluation mode and keep its weights."""

    def __init__(
        self, bundle: ModelBundle, dtype: torch.dtype = torch.float32, allow_missing_depth: bool = False
    ) -> None:
        super().__init__(bundle.description, bundle.tokenizer, allow_missing_depth)
        self.bundle, self.dtype, self.device = bundle, dtype, bundle.network.device
        self.title, self._precision = f"{backend_name(self.device)} kernels", Precision(self.device, dtype)

    def trained(self, purpose: str) -> "Detector":
        return self

    def encode(self, scan: Scan) -> EncodedScan:
        return self.encode_views(scan.id, pack_views([warp_frames(scan.frames, self.bundle.camera)]))

    def encode_images(self, pixels: WarpedViews) -> Encoding:
        with self._precision.inference():
            return self.bundle.network.encode_images(pack_views([pixels]).to(self.device))

    def encode_views(self, name: str, views: Views, encoded_images: Encoding | None = None) -> EncodedScan:
        views = views.to(self.device)
        with self._precision.inference():
            return EncodedScan(name, views, self.bundle.network.encode_scene(views, encoded_images))

    def encode_kept(self, name: str, pixels: WarpedViews, encoded_images: Sequence[Encoding]) -> EncodedScan:
        return self.encode_views(name, pack_views([pixels]), type(encoded_images[0]).joined(encoded_images))

    def encode_text(self, tokens: Tokens) -> tuple[Prompts, Tensor]:
        prompts = tokens.tensors().to(self.device)
        with self._precision.inference():
            return prompts, self.bundle.network.encode_text(prompts)

    def decode(self, scan: EncodedScan, text: tuple[Prompts, Tensor]) -> Decoded:
        (prompts, features), network = text, self.bundle.network
        times = 1 if network.late_fusion else len(features)
        with self._precision.inference():
            return decoded(network.decode(scan.features.repeated(times), scan.views.repeated(times), features, prompts))

    @contextmanager
    def progress(self, views: Sequence[int], prompts: int) -> Iterator[None]:
        """The bar follows the network's layers, because on a CPU one room can take a minute."""
        hooked = [self.bundle.network.progress_hooks(count, prompts) for count in views]
        total, form = sum(rows for _, rows in hooked), "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        with tqdm(desc=f"Predicting ({self.title})", total=total, bar_format=form) as bar, ExitStack() as hooks:

            def count(module: object, inputs: object, tokens: Tensor) -> None:
                bar.total = max(bar.total or 0, bar.n + len(tokens))  # A long class list is asked in several parts.
                bar.update(len(tokens))

            for module in hooked[0][0]:
                hooks.enter_context(module.register_forward_hook(count))
            yield

    def _batch_size(self, scan: EncodedScan) -> int:
        network, kind, views = self.bundle.network, self.device.type, scan.views
        if not network.late_fusion:
            return max(_BATCH_TOKENS[kind] // (len(views.images) * views.tokens), 1)
        queries = network.config.seeds.count or network.config.decoder.anchors * len(views.images)
        return max(_BATCH_QUERIES[kind] // queries, 1)


def decoded(predictions: Predictions) -> Decoded:
    return Decoded(*(tensor.cpu().numpy() for tensor in predictions.final()))


def on_device(
    bundle: ModelBundle, device: str = "auto", allow_missing_depth: bool = False, precision: str = "auto"
) -> Detector:
    """Move the network to the named device, and run it in the named precision."""
    place = pick_device(device)
    bundle.network.to(place).eval()
    return Detector(bundle, pick_dtype(precision, place, bundle.network), allow_missing_depth)
