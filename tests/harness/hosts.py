"""Helpers that run a script as a host program, one that embeds tabwarden, in a process of its own."""

import os
import subprocess
import sys
import textwrap

import psutil


def host(script, **variables):
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(script)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ | variables
    )


def run_host(script):
    with host(script) as process:
        out, err = process.communicate(timeout=100)
    assert (process.returncode, err) == (0, "")
    return out.strip()


def alive(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if running(process)]
