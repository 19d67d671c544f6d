"""Traefik's own time limits, shortened from minutes, so that a test can outwait them."""

_LIMITS = "--entrypoints.api.transport.respondingTimeouts"
SHORT_READ_LIMIT = f"{_LIMITS}.readTimeout=2s"
SHORT_LIMITS = [SHORT_READ_LIMIT, f"{_LIMITS}.idleTimeout=2s"]
