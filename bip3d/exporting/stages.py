"""The stages of BIP3D's inference as modules of named tensors, each of which becomes one graph."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from bip3d.data.transforms import CameraConfig
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.structures import InitialQueries, Prompts, SceneFeatures, ViewFeatures, Views
from bip3d.weights import exported

type Named = dict[str, Tensor]

CAMERAS, TOKENS = ("projections", "rays", "camera_to_world"), ("ids", "positions", "segments")
BY_VIEW = (*CAMERAS, "depth", "image_tokens", "depth_tokens", "scene_tokens", "depth_probs")  # on their first axis
BY_TOKEN = (*TOKENS, "text_tokens")  # on their second axis
PROPOSALS = ("proposal_queries", "proposal_boxes", "proposal_groups")


class Stage(nn.Module):
    def __init__(self, network: BIP3D, function: Callable[[Named], Named], inputs: list[str]) -> None:
        super().__init__()
        self.network, self.function, self.inputs = network, function, inputs

    def forward(self, tensors: list[Tensor]) -> tuple[Tensor, ...]:
        return tuple(self.function(dict(zip(self.inputs, tensors, strict=True))).values())


def stages(network: BIP3D, camera: CameraConfig) -> dict[str, Stage]:
    """Return the stages in the order in which they run, by the names of their files."""
    config = network.config

    def views(given: Named) -> Views:
        """A stage reads only some of the fields. The others give only their shape."""
        count = given["image" if "image" in given else "projections"].shape[0]
        unread = torch.zeros(1, 1, 1, 1).expand(count, camera.height, camera.width, 3)
        parts = (
            given.get(name, unread if name == "image" else unread[..., 0]) for name in ("image", "depth", *CAMERAS)
        )
        return Views(*parts, torch.arange(2) * count, (count,))  # type: ignore[call-arg, arg-type]

    def prompts(given: Named) -> Prompts:
        return Prompts(*(given[name] for name in TOKENS), given["ids"])  # type: ignore[call-arg]

    def features(given: Named) -> ViewFeatures:
        return ViewFeatures(given["image_tokens"], given.get("depth_tokens", given["image_tokens"][..., :0]))

    def images(given: Named) -> Named:
        found = network.encode_images(views(given))
        return {"image_tokens": found.image} | ({"depth_tokens": found.depth} if config.use_depth else {})

    def scene(given: Named) -> Named:
        found = network.encode_scene(views(given), features(given))
        assert isinstance(found, SceneFeatures)
        outputs = {"scene_tokens": found.image, "depth_probs": found.depth_probs}
        return outputs | dict(zip(PROPOSALS, vars(found.proposals).values(), strict=False) if found.proposals else ())

    def text(given: Named) -> Named:
        return {"text_tokens": network.encode_text(prompts(given))}

    def decoder(given: Named) -> Named:
        encoded: ViewFeatures | SceneFeatures
        if network.late_fusion:
            parts = [given[name] for name in PROPOSALS if name in given]
            proposals = InitialQueries(*parts, (parts[0].shape[1],)) if parts else None  # type: ignore[call-arg, arg-type]
            encoded = SceneFeatures(given["scene_tokens"], given["depth_probs"], proposals, None)
        else:
            encoded = features(given)
        outputs = network.decode(encoded, views(given), given["text_tokens"], prompts(given)).final()
        return dict(zip(("boxes", "probabilities", "is_query"), outputs, strict=True))

    seen = [*CAMERAS, "image_tokens", *["depth_tokens", "depth"] * config.use_depth]
    found = {exported.IMAGES: Stage(network, images, ["image", *["depth"] * config.use_depth])}
    if network.late_fusion:
        found[exported.SCENE] = Stage(network, scene, seen)
        seen = [*CAMERAS, "scene_tokens", "depth_probs", *PROPOSALS * bool(config.seeds.count)]
    found[exported.TEXT] = Stage(network, text, [*TOKENS])
    return found | {exported.DECODER: Stage(network, decoder, [*seen, *BY_TOKEN])}
