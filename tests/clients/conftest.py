import pyopencl as cl
import pytest


@pytest.fixture(scope="session")
def queue(tmp_path_factory):
    (platform,) = cl.get_platforms()
    assert platform.name == "PlumbCL"
    # Binaries that PyOpenCL kept from an earlier build would leave this one's front end untested.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("pyopencl")))
        yield cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
