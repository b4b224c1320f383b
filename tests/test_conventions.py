"""What all public names and all commands have in common."""

import doctest
import inspect
import pkgutil
from importlib import import_module

import pytest

import geneweft as gw
from geneweft.cli.main import COMMANDS

PUBLIC = {name: getattr(gw, name) for name in gw.__all__ if name != "plot"}
PUBLIC |= {f"plot.{name}": getattr(gw.plot, name) for name in gw.plot.__all__}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
OTHER_WORDS = {"k", "random_state", "n_neighbors", "distance", "n_jobs", "n_init", "figsize", "color"}


def test_no_module_can_shadow_a_public_name():
    assert len(set(gw.__all__)) == len(gw.__all__)
    assert not {module.name for module in pkgutil.iter_modules(gw.__path__)} & set(PUBLIC)
    for module in pkgutil.walk_packages(gw.__path__, "geneweft."):
        package = import_module(module.name) if module.ispkg else None
        inner = {entry.name for entry in pkgutil.iter_modules(getattr(package, "__path__", []))}
        assert not inner & set(getattr(package, "__all__", []))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_options_are_documented_and_named_alike(name):
    function = FUNCTIONS[name]
    parameters = inspect.signature(function).parameters
    assert not OTHER_WORDS & set(parameters)
    options = [option for option, parameter in parameters.items() if parameter.kind is parameter.KEYWORD_ONLY]
    assert [option for option in options if option not in function.__doc__] == []
    assert not name.startswith("plot.") or "size" in options


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if ">>>" in (value.__doc__ or "")])
def test_examples_in_docstrings_run_as_a_user_would_paste_them(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), {"gw": gw}, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed == 0


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_each_command_has_help(command, name):
    assert f"geneweft {name}" in command(name, "--help").out


def test_a_mistyped_command_gets_a_suggestion(command):
    assert "cluster" in command("clutser", fails=True).err
