"""Tests of the built programs, on a real PostgreSQL. harness/fixtures.py lists the fixtures."""

from harness.fixtures import *  # noqa: F401,F403
