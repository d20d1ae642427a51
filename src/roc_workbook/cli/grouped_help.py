"""Help in groups, as plain text. Typer groups options only through Rich, whose import doubles the wait."""

from typing import Any

from typer.core import TyperCommand


class GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if entry := parameter.get_help_record(ctx):
                fallback = "Input" if parameter.param_type_name == "argument" else "Other"
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or fallback, []).append(entry)
        for group, entries in groups.items():
            with formatter.section(group):
                formatter.write_dl(entries)
