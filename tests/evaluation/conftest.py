import json

import pytest


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(predictions, truth, *options):
        for name, content in (("p.json", predictions), ("t.json", truth)):
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return cli("evaluate", "--predictions", tmp_path / "p.json", "--truth", tmp_path / "t.json", *options)

    return run


@pytest.fixture
def score(evaluate):
    return lambda predictions, truth: json.loads(evaluate(predictions, truth, "--json")[1])
