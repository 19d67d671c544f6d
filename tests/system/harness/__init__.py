"""Starts, drives and stops the real programs for the tests.

api              stubs generated from proto/, and ways to call them
http_channel     a client of the HTTP port, in the shape of a gRPC channel
transports       stubs that go by gRPC, HTTP or WebSocket
postgres         a PostgreSQL server that can be killed and restarted
service          one yearworm-game or yearworm-deck process
stack            a database with its services
cli              the `yearworm` program, and `yearworm serve`
programs         where the programs are, their environment, and waiting for them
pseudo_terminal  a program in a terminal of its own
qr               reading QR codes off pictures
receiver         a webhook's receiver, which can fail and hang
script_match     a match by command line, on a deck with known answers
fixtures         all of these as pytest fixtures
"""
