"""Stands in for sbatch, squeue and scontrol on two clusters, "home" and "far", by their manuals.

    fake_slurm.py STATE COMMAND [ARGUMENT...]

STATE is a JSON file that a test reads and edits. Jobs wait there, unless it has `node_cpus` to run them on.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

MAX_ARRAY_SIZE = {"home": 1001, "far": 2}


def sbatch(state, cluster, options, script):
    number = state["next_job"][cluster]
    state["next_job"][cluster] += 1
    indices = [int(index) for index in options["array"].partition("%")[0].split(",")]
    if max(indices) >= MAX_ARRAY_SIZE[cluster] or len(indices) > state.get("max_array_tasks", len(indices)):
        sys.exit("sbatch: error: Batch job submission failed: Invalid job array specification")
    for index in indices:
        job = {"cluster": cluster, "F": number, "K": index, "T": "PENDING", "r": "Priority",
               "j": options["job-name"], "k": options.get("comment"), "Z": options["chdir"],
               "options": options,
               "variables": sorted(name for name in os.environ if name.startswith(("SLURM_", "SBATCH_")))}
        if cpus := state.get("node_cpus"):
            os.sched_setaffinity(0, cpus)
            subprocess.run(["sh", *script], cwd=job["Z"], capture_output=True, check=False,
                           env=os.environ | {"SLURM_ARRAY_TASK_ID": str(index)})
            job["T"] = "COMPLETED"
        state["jobs"].append(job)
    if state.get("loses_answers"):
        sys.exit("sbatch: error: Batch job submission failed: Socket timed out on send/recv operation")
    print("sbatch: 1 warning of the site's", file=sys.stderr, flush=True)
    print(f"{number};{cluster}" if "clusters" in options else number)


def squeue(state, cluster, options, _):
    if state.get("is_down"):
        sys.exit("slurm_load_jobs error: Unable to contact slurm controller (connect failure)")
    jobs = [job for job in state["jobs"] if job["cluster"] == cluster]
    if "jobs" in options:
        jobs = [job for job in jobs if str(job["F"]) in options["jobs"].split(",")]
        if not jobs and "," not in options["jobs"]:
            sys.exit("slurm_load_jobs error: Invalid job id specified")
    states = options.get("states", os.environ.get("SQUEUE_STATES", "PENDING,RUNNING,COMPLETING"))
    if "clusters" in options:
        print(f"CLUSTER: {cluster}")
    for job in jobs if "SQUEUE_PARTITION" not in os.environ else []:
        if options.get("name", job["j"]) == job["j"] and (states == "all" or job["T"] in states):
            print(re.sub("%(.)", lambda field: str(job[field[1]]), options["format"]))


def scontrol(state, cluster, *_):
    print(f"Configuration data as of now\nClusterName = {cluster}\nMaxArraySize = {MAX_ARRAY_SIZE[cluster]}")
    limit = f",max_array_tasks={state['max_array_tasks']}" if "max_array_tasks" in state else ""
    print(f"SchedulerParameters = bf_max_job_test=1{limit},defer")


def main(path, command, *arguments):
    options = dict(word[2:].partition("=")[::2] for word in arguments if word.startswith("--"))
    for variable in ("SLURM_CLUSTERS", *["SBATCH_CLUSTERS"] * (command == "sbatch")):
        if variable in os.environ:
            options.setdefault("clusters", os.environ[variable])
    state = json.loads(Path(path).read_text())
    try:
        globals()[command](state, options.get("clusters", "home").split(",")[-1], options,
                           [word for word in arguments if not word.startswith("--")])
    finally:
        if command == "sbatch":
            Path(path).write_text(json.dumps(state))


if __name__ == "__main__":
    main(*sys.argv[1:])
