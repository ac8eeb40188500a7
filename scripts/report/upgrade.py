"""Gives older plans and results what new ones have. Only here does the report go by words."""

from .model import OPTIONS, Json

WARNING_CODES = {
    "using base pages": "base_pages",
    "could not all be pinned": "not_pinned",
    "mbind failed": "not_placed",
    "describes another machine": "other_machine",
    "runs only": "fewer_workers",
}
COUNTS_AS = {"young": "young", "mixed": "young", "full": "full"}


def upgrade_plan(plan: Json) -> None:
    """Before variants, each collector was a side, and the workloads shared their options."""
    options = {key: plan["settings"].get(key, 1) for key in OPTIONS}
    for workload in plan["workloads"]:
        workload.setdefault("options", None if workload.get("dump") else options)
    inputs = {workload["name"]: index for index, workload in enumerate(plan["workloads"])}
    for cell in plan["cells"]:
        cell.setdefault("input", inputs.get(cell["workload"], -1))
    collectors = dict.fromkeys(cell["collector"] for cell in plan["cells"])
    plan.setdefault("variants", [{"name": name, "collector": name} for name in collectors])
    plan.setdefault("earlier_builds", [])


def upgrade_result(result: Json) -> None:
    result.setdefault("work", 1)
    result.setdefault("prediction", False)
    result.setdefault("hardware_refusal", "the gclab that ran it did not read them")
    config, collections, summary = result["config"], result["collections"], result["summary"]
    if "warning_codes" in config:
        return
    warnings = " ".join(config.get("warnings") or [])
    config["warning_codes"] = [code for words, code in WARNING_CODES.items() if words in warnings]
    for each in collections:
        each["counts_as"] = COUNTS_AS.get(each["kind"], "other")
        each["explicit"] = each.get("cause") == "System.gc()"
    for kind in ("full", "other"):  # The oldest summaries have CMS's other pauses among the full.
        times = [each["seconds"] for each in collections if each["counts_as"] == kind]
        summary |= {f"{kind}_seconds": sum(times), f"{kind}_count": len(times)}
    summary |= {"stall_count": 0, "stall_seconds": 0, "max_stall_seconds": 0}
    result["metrics"] = {}
