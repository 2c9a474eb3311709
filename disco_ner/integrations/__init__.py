"""The package inside other tools. Each module needs an extra."""
