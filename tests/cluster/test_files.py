"""The cluster files against their schemas. What no schema is at hand for is listed in docs/cluster.md."""

import json
import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
import yaml
from ray.runtime_env import RuntimeEnv

from bip3d.config.loading import load_settings
from bip3d.slurm import resumable
from tests.helpers import REPOSITORY


def read(name):
    return yaml.safe_load((REPOSITORY / "cluster" / name).read_text())


def tool(name, *arguments):
    result = subprocess.run(
        [Path(sys.executable).with_name(name), *arguments], capture_output=True, text=True, check=False
    )
    return result.returncode, result.stdout


def test_the_launcher_file_and_the_runtime_environment():
    jsonschema.validate(
        launcher := read("aws.yaml"), json.loads((files("ray.autoscaler") / "ray-schema.json").read_text())
    )
    assert launcher["max_workers"] * launcher["available_node_types"]["gpu"]["resources"]["GPU"] == 32
    assert set(read("runtime_env.yaml")) <= RuntimeEnv.known_fields
    assert RuntimeEnv(**read("runtime_env.yaml")).env_vars()


def test_the_image_gives_the_launcher_its_gpus_and_its_home():
    """Ray starts a container with no more than `--runtime=nvidia`, and mounts the token by the image's HOME."""
    text = (REPOSITORY / "Dockerfile").read_text().replace("\\\n", "")
    variables = dict(word.split("=", 1) for word in shlex.split(re.search(r"^ENV (.*)", text, re.MULTILINE)[1]))
    assert variables.items() >= {
        ("HOME", "/home/bip3d"),
        ("NVIDIA_VISIBLE_DEVICES", "all"),
        ("NVIDIA_DRIVER_CAPABILITIES", "compute,utility"),
        ("NVIDIA_REQUIRE_CUDA", "cuda>=13.0"),
    }
    launcher = read("aws.yaml")
    assert f"--env AWS_DEFAULT_REGION={launcher['provider']['region']}" in launcher["docker"]["run_options"]


@pytest.mark.slow
def test_rays_launcher_starts_a_worker_in_a_mock_account(monkeypatch, tmp_path):
    import boto3
    import moto
    from ray.autoscaler._private.aws.node_provider import AWSNodeProvider

    assert tool("cfn-lint", REPOSITORY / "cluster/aws-account.yaml") == (0, "")
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray saves a new SSH key there.
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-west-2")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.delenv("AWS_ENDPOINT_URL", raising=False)
    template = read("aws-account.yaml")
    del template["Resources"]["ToNodes"], template["Resources"]["Placement"]  # Moto knows neither kind.
    del template["Outputs"]["Placement"]
    with moto.mock_aws():
        ec2, iam = boto3.client("ec2"), boto3.resource("iam")
        (subnet,) = ec2.describe_subnets(Filters=[{"Name": "availability-zone", "Values": ["us-west-2a"]}])["Subnets"]
        values = {"Vpc": subnet["VpcId"], "Bucket": "bucket", "SshFrom": "10.0.0.0/16"}
        stack = boto3.resource("cloudformation").create_stack(
            StackName="bip3d",
            TemplateBody=json.dumps(template),
            Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in values.items()],
            Capabilities=["CAPABILITY_NAMED_IAM"],
        )
        text = (REPOSITORY / "cluster/aws.yaml").read_text().replace("CHANGE-ME-SUBNET", subnet["SubnetId"])
        text = text.replace("CHANGE-ME-GROUP", stack.outputs[0]["OutputValue"])
        text = text.replace("CHANGE-ME-IMAGE", ec2.describe_images()["Images"][0]["ImageId"])
        config = AWSNodeProvider.bootstrap_config(yaml.safe_load(text))
        head, gpu = (config["available_node_types"][name]["node_config"] for name in ("head", "gpu"))
        tags = {"ray-node-type": "worker", "ray-launch-config": "first"}
        (worker,) = AWSNodeProvider(config["provider"], "bip3d").create_node(gpu, tags, 1).values()

        (role,) = iam.InstanceProfile(worker.iam_instance_profile["Arn"].rpartition("/")[2]).roles
        (policy,) = iam.InstanceProfile(head["IamInstanceProfile"]["Name"]).roles[0].policies.all()
        passing = {"Effect": "Allow", "Action": ["iam:PassRole"], "Resource": role.arn}
        assert passing in yaml.safe_load(policy.policy_document)["Statement"]


def test_the_dockerfile_and_the_compose_file():
    assert tool("hadolint", REPOSITORY / "Dockerfile") == (0, "")
    assert (
        tool("check-jsonschema", "--builtin-schema", "vendor.compose-spec", REPOSITORY / "cluster/compose.yaml")[0] == 0
    )
    assert all(
        port.startswith("127.0.0.1:")
        for service in read("compose.yaml")["services"].values()
        for port in service["ports"]
    )


def test_the_kuberay_jobs_pods_and_commands(monkeypatch):
    monkeypatch.setenv("BIP3D_DATA", "s3://data")
    monkeypatch.setenv("BIP3D_RUNS", "s3://runs")
    job = read("kuberay/8/rayjob.yaml")["spec"]
    (workers,) = job["rayClusterSpec"]["workerGroupSpecs"]
    for group in (job["rayClusterSpec"]["headGroupSpec"], workers):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, **group["template"]}
        kubernetes_validate.validate(pod, "1.33", strict=True)
    replicas, command = (
        step["value"] for step in yaml.safe_load(read("kuberay/32/kustomization.yaml")["patches"][0]["patch"])
    )
    for nodes, entrypoint in ((workers["replicas"], job["entrypoint"]), (replicas, command)):
        recipe, *overrides = shlex.split(entrypoint)
        settings = load_settings(REPOSITORY / recipe, overrides)
        most = settings.train.workers or settings.train.max_workers
        assert (most, settings.output) == (
            8 * nodes,
            "s3://runs/scaleup",
        )


def test_a_slurm_job_keeps_its_runs_folder_and_resumes_only_when_requeued(monkeypatch, tmp_path):
    monkeypatch.setenv("BIP3D_RUNS", "s3://runs/")
    (config := tmp_path / "run.yaml").write_text("output: s3://mine\n")
    for arguments, added in [
        (["train", "seed=1", "--dry-run"], ["output=s3://runs/slurm-7"]),
        (["train", "output=here"], []),
        (["train", "--config", str(config)], []),
    ]:
        assert resumable(arguments, "7", False) == [*arguments, *added]
        assert resumable(arguments, "7", True) == [*arguments, *added, "train.resume=true"]
    for arguments in (["train", "--resume", "s3://runs/a"], ["doctor", "seed=1"], []):
        assert resumable(arguments, "7", True) == arguments


@pytest.mark.slow
@pytest.mark.parametrize("name", ["det_tiny", "det_tiny_rgb", "det_tiny_seeded", "scaleup_arkit"])
def test_a_recipe_is_a_command(name):
    environment = os.environ | {
        "BIP3D_DATA": "s3://data",
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    shown = yaml.safe_load(subprocess.check_output([f"jobs/{name}.yaml", "--show"], cwd=REPOSITORY, env=environment))
    assert (shown["data"]["val"], shown["model"]["use_depth"]) == ("s3://data/val", "rgb" not in name)
    assert shown["init"]["grounding_dino"].endswith("base" if shown["model"]["image"]["width"] == 128 else "tiny")
