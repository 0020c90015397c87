"""The sandbox: any pieces on a table, with no rules."""
