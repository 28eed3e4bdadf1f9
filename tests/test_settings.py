import attrs
import platformdirs
import pytest
from tabwarden.protocol.faults import InvalidArgs
from tabwarden.protocol.settings import Settings
from tabwarden.runtime.home import home
from tabwarden.runtime.settings import SettingsArguments, load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("TABWARDEN_HOME", str(tmp_path))
    return tmp_path / "settings.toml"


def test_arguments_win_over_variables_and_those_over_the_file(file, monkeypatch):
    file.write_bytes(
        '\ufeffengine = "cdp"\r\nheadless = false\r\nport = 1\r\n[browsers]\r\nwork = "managed"\r\n'.encode()
    )
    monkeypatch.setenv("TABWARDEN_HEADLESS", "true")
    monkeypatch.setenv("TABWARDEN_PORT", "2")
    monkeypatch.setenv("TABWARDEN_IDLE_LIMIT_S", "0.5")
    settings = load_settings({"port": 3})
    assert (settings.engine, settings.headless, settings.port, settings.idle_limit_s) == ("cdp", True, 3, 0.5)
    assert settings.browsers == {"work": "managed"}


def test_a_bad_setting_is_named(file, monkeypatch):
    with pytest.raises(InvalidArgs, match="did you mean `headless`"):
        load_settings({"headles": True})
    monkeypatch.setenv("TABWARDEN_EVALUATE_ENABLED", "flase")
    with pytest.raises(InvalidArgs, match="`evaluate_enabled` must be true or false"):
        load_settings({})
    for text, message in (("engine = 'v8'", "settings.toml: `engine`"), ("engine =", "settings.toml cannot be read")):
        file.write_text(text)
        with pytest.raises(InvalidArgs, match=message):
            load_settings({})


def test_the_typed_arguments_are_the_settings_that_a_runtime_uses():
    daemons = {"port", "server_names"}
    assert set(SettingsArguments.__annotations__) == {field.name for field in attrs.fields(Settings)} - daemons


def test_the_home_folder_is_the_platforms_state_folder(monkeypatch):
    monkeypatch.delenv("TABWARDEN_HOME")
    assert home() == platformdirs.user_state_dir("tabwarden")
