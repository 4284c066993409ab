"""Against transformers' Grounding DINO of the real shapes, with random weights, saved to a folder."""

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import BertTokenizer, GroundingDinoConfig, GroundingDinoForObjectDetection, SwinConfig

from bip3d.errors import Bip3dError
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import ModelConfig, swin_base
from bip3d.models.layers.blocks import same_group_mask
from bip3d.models.layers.positions import sine_embedding, token_grid
from bip3d.models.structures import Prompts
from bip3d.weights.grounding_dino import load_grounding_dino
from data_shards.shards.reader import ShardSet
from tests.helpers import Setup

pytestmark = pytest.mark.slow

SWINS = {
    "tiny": {},
    "base": {
        "embed_dim": 128,
        "depths": [2, 2, 18, 2],
        "num_heads": [4, 8, 16, 32],
        "window_size": 12,
        "image_size": 384,
    },
}
SHAPES = ((40, 48), (20, 24), (10, 12), (5, 6))


@pytest.fixture(scope="module")
def pair(request, tmp_path_factory):
    torch.manual_seed(0)
    swin = SwinConfig(out_indices=[2, 3, 4], **SWINS[request.param])
    theirs, folder = (
        GroundingDinoForObjectDetection(GroundingDinoConfig(backbone_config=swin)).eval(),
        tmp_path_factory.mktemp("dino"),
    )
    for name, parameter in theirs.named_parameters():  # So that no two norms or gains are alike, and no table is zero.
        if parameter.ndim == 1 or "bias_table" in name or ".self_attn." in name:
            parameter.data += (0.1 if parameter.ndim == 1 else 0.03) * torch.randn_like(parameter)
    theirs.save_pretrained(folder)
    ours = BIP3D(ModelConfig(image=swin_base()) if request.param == "base" else ModelConfig()).eval()
    report = load_grounding_dino(ours, str(folder))
    yield ours, theirs.model, folder, report
    (folder / "model.safetensors").unlink()


def assert_close(found, expected):
    torch.testing.assert_close(found, expected, atol=3e-4, rtol=1e-4)


@pytest.mark.parametrize("pair", SWINS, indirect=True)
@torch.no_grad()
def test_backbone_neck_and_text(pair):
    ours, theirs, _, report = pair
    images = torch.randint(256, (1, 320, 384, 3), dtype=torch.uint8)
    pixels = ((images - ours.image_encoder.mean) / ours.image_encoder.deviation).permute(0, 3, 1, 2)
    stages = [stage for stage, _ in theirs.backbone(pixels, torch.ones(1, 320, 384))[0]]
    levels = [project(stage) for project, stage in zip(theirs.input_proj_vision, [*stages, stages[-1]], strict=True)]
    assert_close(ours.image_encoder(images), torch.cat([level.flatten(2).transpose(1, 2) for level in levels], 1))

    ids = torch.randint(1000, 30000, (1, 7))
    prompts = Prompts(ids, torch.arange(7)[None], torch.ones_like(ids), torch.ones_like(ids).bool())
    assert_close(ours.text_encoder(prompts), theirs.text_projection(theirs.text_backbone(ids).last_hidden_state))
    loaded, new = report.splitlines()
    assert all(part in loaded for part in ("image_encoder", "text_encoder", "feature_enhancer", "decoder"))
    assert all(part in new for part in ("depth_encoder", "spatial_enhancer", "decoder.heads", "decoder.aggregation"))


@pytest.mark.parametrize("pair", ["tiny"], indirect=True)
@torch.no_grad()
def test_every_enhancer_layer(pair):
    """Here the whole pyramid meets the text, as in Grounding DINO."""
    ours, theirs = pair[0].feature_enhancer, pair[1]
    grid, sizes = token_grid(SHAPES, 256, torch.device("cpu")), torch.tensor(SHAPES)
    image, text = torch.randn(1, len(grid.levels), 256), torch.randn(1, 6, 256)
    places, segments = torch.tensor([[0, 0, 1, 2, 0, 1]]), torch.tensor([[0, 1, 1, 1, 2, 2]])
    real = [torch.ones(x.shape[:2], dtype=torch.bool) for x in (image, text)]
    sines = [theirs.backbone.position_embedding(torch.ones(1, 1, *shape), torch.ones(1, *shape)) for shape in SHAPES]
    position = torch.cat(
        [sine.flatten(2).transpose(1, 2) + level for sine, level in zip(sines, theirs.level_embed, strict=True)], 1
    )
    assert_close(grid.sine + ours.level_embed(grid.levels), position[0])
    for number, layer in enumerate(theirs.encoder.layers):
        expected, _ = layer(
            vision_features=image,
            vision_position_embedding=position,
            spatial_shapes=sizes,
            spatial_shapes_list=list(SHAPES),
            level_start_index=sizes.prod(1).cumsum(0) - sizes.prod(1),
            key_padding_mask=~real[0],
            reference_points=theirs.encoder.get_reference_points(list(SHAPES), torch.ones(1, 4, 2), "cpu"),
            text_features=text,
            text_attention_mask=~real[1],
            text_self_attention_masks=~same_group_mask(segments)[:, 0],
            text_position_ids=places,
        )
        image, text = ours.fusions[number](image, text, *real)
        image = ours.image_layers[number](image, position[0], grid.centres, SHAPES)
        text = ours.text_layers[number](text, sine_embedding(places, 256, 10000), same_group_mask(segments))
        assert_close((image, text), expected)


@pytest.mark.parametrize("pair", ["tiny"], indirect=True)
def test_the_decoders_shared_parts(pair):
    ours, theirs = pair[0].decoder, pair[1].decoder
    a, b = ours.layers[4], theirs.layers[4]
    norms = b.self_attn_layer_norm, b.encoder_attn_text_layer_norm, b.encoder_attn_layer_norm, b.final_layer_norm
    found = [
        *a.norms,
        a.self_attention.key,
        a.text_attention.output,
        a.aggregation.output,
        ours.values[4],
        a.ffn.expand,
        ours.norm,
    ]
    expected = [
        *norms,
        b.self_attn.key,
        b.encoder_attn_text.out_proj,
        b.encoder_attn.output_proj,
        b.encoder_attn.value_proj,
        b.fc1,
        theirs.layer_norm,
    ]
    assert_close([module.state_dict() for module in found], [module.state_dict() for module in expected])


@pytest.mark.parametrize("pair", ["tiny"], indirect=True)
def test_a_run_starts_from_a_folder_and_never_silently_from_less(pair, rooms, tmp_path):
    ours, _, folder, _ = pair
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ShardSet(str(rooms[0])).classes]
    words += [f"w{number}" for number in range(30522 - len(words))]
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(tmp_path / "bert")
    start = "preset=swin_tiny", f"init.text={tmp_path / 'bert'}"
    network = Setup(rooms, *start, f"init.grounding_dino={folder}").network
    assert_close(network.feature_enhancer.state_dict(), ours.feature_enhancer.state_dict())
    network = Setup(rooms, *start, f"init.grounding_dino={folder}", "model.fusion=late", "model.seeds.count=9").network
    assert_close(network.feature_enhancer.image_layers.state_dict(), ours.feature_enhancer.image_layers.state_dict())

    (tmp_path / "config.json").write_bytes((folder / "config.json").read_bytes())
    save_file(
        {k: v for k, v in load_file(folder / "model.safetensors").items() if "level_embed" not in k},
        tmp_path / "model.safetensors",
    )
    for overrides, message in (
        ([f"init.grounding_dino={tmp_path}"], "level_embed.weight is missing"),
        ([f"init.grounding_dino={folder}", "preset=swin_base"], "needs model.image.width=96, not 128"),
        ([f"init.grounding_dino={tmp_path / 'absent'}"], "cannot load the pretrained model"),
    ):
        with pytest.raises(Bip3dError, match=message):
            Setup(rooms, *start, *overrides)
    (tmp_path / "model.safetensors").unlink()
