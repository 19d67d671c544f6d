"""What the tests of faults and guards are built on.

ledger           a match that remembers every acknowledgement, and its watchers
crowd            many matches played by bots
proxy            a TCP proxy that loses an answer
songs            a deck of invented songs
stored_database  writes the database that later releases must open
"""
