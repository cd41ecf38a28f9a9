import pytest

from stylechange.utils.errors import InputError
from stylechange.utils.files import write_json
from stylechange.utils.manifests import FORMAT, MANIFEST, read_manifest


def test_read_manifest_confines_weights_and_rejects_newer_format(tmp_path):
    manifest = {"format": 1, "system": "demo", "weights": "../../elsewhere.npz"}
    write_json(tmp_path / MANIFEST, manifest)
    assert read_manifest(tmp_path)["weights"] == tmp_path / "elsewhere.npz"
    write_json(tmp_path / MANIFEST, manifest | {"format": FORMAT + 1})
    with pytest.raises(InputError, match="upgrade stylechange"):
        read_manifest(tmp_path)
