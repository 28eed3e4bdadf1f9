"""Installs each dependency at the oldest version that setup.cfg allows, for the tox environment `oldest`."""

import configparser
import subprocess
import sys

if __name__ == "__main__":
    (setup := configparser.ConfigParser()).read("setup.cfg")
    pins = [each.replace(">=", "==") for each in setup["options"]["install_requires"].split()]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *pins], check=True)
