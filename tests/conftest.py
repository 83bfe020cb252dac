import pytest

from reoverify.supervision import supervised


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run each test on a deep stack, as the API and the command line run their work."""
    arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
    supervised(lambda: pyfuncitem.obj(**arguments), timeout=300)
    return True
