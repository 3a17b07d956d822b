"""How one peer's aircraft is carried to the others. web/src/replication/ mirrors it."""
