"""The public API, which `sim` exports: tables that programs drive, and the lab as functions."""
