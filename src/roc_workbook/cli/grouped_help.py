"""Help in groups, as plain text. Typer groups options only through Rich, whose import doubles the wait."""

from typing import Any

from typer.core import TyperCommand


class GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if entry := parameter.get_help_record(ctx):
                if parameter.param_type_name == "argument":
                    entry = parameter.metavar or "", entry[1]
                    group = "Input"
                else:
                    group = getattr(parameter, "rich_help_panel", None) or "Other"
                groups.setdefault(group, []).append(entry)
        for group, entries in groups.items():
            with formatter.section(group):
                formatter.write_dl(entries)
