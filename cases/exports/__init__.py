"""What leaves Breakwater as a file: tables for spreadsheets, and Word reports."""
