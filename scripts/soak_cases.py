"""What scripts/soak draws from: a job, a collector, a heap and a handful of other flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

WORKLOADS = ("trees", "lru", "splay", "graph", "list", "arrays", "fragment", "requests")
COLLECTORS = (
    "serial",
    "parnew",
    "parallel",
    "parallel-serial-old",
    "DefNew+CMS",
    "cms",
    "cms",
    "g1",
    "g1",
    "g1",
    "immix",
    "sticky-immix",
    "sticky-immix",
    "lxr",
    "lxr",
    "lxr",
    "shenandoah",
    "shenandoah",
    "shenandoah",
)
LINE_HEAPS = ("immix", "sticky-immix", "lxr")
VERIFIED = ("-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", "-XX:+VerifyDuringGC")
# At this scale, the least heap that every workload is sure to fit.
ROOMY_SCALE, ROOMY_MIB = 0.02, 64

# Each entry is drawn by itself. Its "{}" takes one of the values.
Choices = Sequence[tuple[str, Sequence[object]]]

ANY_COLLECTOR: Choices = (
    ("-XX:GCExecutor={}", ("tasks", "tbb", "simulated")),
    ("-XX:GCTerminationPolicy={}", ("spin", "one-spinner")),
    ("-XX:GCStealPolicy={}", ("random", "last-successful", "node-local")),
    ("-XX:GCPinPolicy={}", ("none",)),
    ("-XX:GCCopyOrder={}", ("breadth",)),
    ("-XX:{}", ("-UseCompressedOops", "HeapBaseMinAddress=40g", "ObjectAlignmentInBytes=32")),
    ("-XX:GCImmediateBits={}", (1, 7)),
    ("-XX:{}", ("-UseTLAB", "TLABSize=2k -XX:-ResizeTLAB")),
    ("-XX:YoungPLABSize={0} -XX:OldPLABSize={0}", (1, 16, 100_000)),
    ("-XX:MaxTenuringThreshold={}", (0, 1, 2, 15)),
    ("-XX:SurvivorRatio={}", (3, 30)),
    ("-XX:ParGCCardsPerStrideChunk={}", (1, 7)),
    ("-XX:{}", ("+ParallelRefProcEnabled", "SoftRefLRUPolicyMSPerMB=0")),
    ("-XX:{}", ("+UseVMThread", "+UseDynamicNumberOfGCThreads", "-UseCPUExtensions")),
    ("-XX:{}", ("+UseTransparentHugePages", "+AlwaysPreTouch")),
    ("-XX:MaxGCPauseMillis={}", (1, 20)),
)
CLASSIC: Choices = (
    ("-XX:{}", ("-UseAdaptiveSizePolicy", "+ForceAdaptiveSizePolicy")),
    ("-XX:+UseAdaptiveGCBoundary -XX:{}UseAdaptiveSizePolicyWithSystemGC", "+-"),
    ("-XX:PretenureSizeThreshold={}", ("200", "4k")),
    ("-XX:PromotedPadding={}", (0,)),
    ("-XX:MarkSweepDeadRatio={}", (0, 30)),
    ("-XX:MinHeapFreeRatio={0} -XX:MaxHeapFreeRatio={0}", (5, 60)),
    ("-XX:{}", ("-ScavengeBeforeFullGC", "+AlwaysTenure")),
)
CONCURRENT: Choices = (
    ("-XX:ConcGCThreads={}", (1, 2)),
    ("-XX:{}", ("+ExplicitGCInvokesConcurrent",)),
)
CMS: Choices = (
    ("-XX:CMSTriggerInterval={}", (0,)),
    ("-XX:CMSInitiatingOccupancyFraction={} -XX:CMSWaitDuration=5", (0, 30)),
    ("-XX:CMSMaxAbortablePrecleanTime={} -XX:CMSScheduleRemarkEdenSizeThreshold=1", (0, 5, 5000)),
    ("-XX:{}", ("+CMSScavengeBeforeRemark", "-CMSPrecleaningEnabled", "-CMSParallelRemarkEnabled")),
    ("-XX:{}", ("-UseCMSCompactAtFullCollection", "CMSFullGCsBeforeCompaction=2", "+CMSParallelFullGC")),
    ("-XX:{}", ("-UseCMSAdaptiveFreeLists",)),
)
G1: Choices = (
    ("-XX:InitiatingHeapOccupancyPercent={} -XX:G1HeapWastePercent=0", (0, 10)),
    ("-XX:InitiatingHeapOccupancyPercent={} -XX:G1MixedGCCountTarget=30", (0,)),
    ("-XX:G1ReservePercent={}", (0, 40)),
    (
        "-XX:{}",
        ("-G1UseConcRefinement", "+UnlockExperimentalVMOptions -XX:G1MixedGCLiveThresholdPercent=100"),
    ),
)
LINES: Choices = (
    ("-XX:ImmixDefragment={}", ("always", "always", "never")),
    ("-XX:ImmixHeadroomPercent={}", (0, 20)),
    ("-XX:StickyImmixFreePercent={}", (10, 90)),
    ("-XX:LXRWastagePercent={}", (0, 0, 100)),
    ("-XX:LXRSurvivorLimit={}", ("2m",)),
    ("-XX:{}", ("ConcGCThreads=3", "ConcGCThreads=2", "-LXRLazyDecrements", "-LXRConcurrentTrace")),
)
SHENANDOAH: Choices = (
    ("-XX:ShenandoahGCHeuristics={}", ("aggressive",)),
    ("-XX:ShenandoahGCMode={}", ("generational", "generational", "satb", "passive")),
    ("-XX:ShenandoahEvacReserve={}", (0, 20)),
    ("-XX:{}", ("ShenandoahMaxStall=0", "ShenandoahMaxStall=1", "-ShenandoahPacing")),
    ("-XX:{}", ("ShenandoahImmediateThreshold=100", "ShenandoahGarbageThreshold=0")),
    ("-XX:ShenandoahRegionSize={}", ("1m",)),
)
# These leave what is collected, and when, as it was.
UNOBTRUSIVE: Choices = (
    ("-XX:+ParGCWorkQueueOverflowALot -XX:ParGCWorkQueueOverflowInterval={}", (1, 1000)),
    ("-XX:+CMSMarkStackOverflowALot -XX:CMSMarkStackOverflowInterval={}", (1, 1000)),
    ("-XX:{}", ("+ZapUnusedHeapArea",)),
    ("-XX:GCDelayWindows={}", ("all", "all", "store,card_taking", "forwarding,sharing,stealing,termination")),
)
FAILURES: Choices = (
    ("-XX:+PromotionFailureALot -XX:PromotionFailureALotCount={}", (1, 50, 5000)),
    ("-XX:+G1EvacuationFailureALot -XX:G1EvacuationFailureALotCount={}", (1, 50, 5000)),
)


@dataclass(frozen=True)
class Case:
    job: tuple[str, ...]
    flags: list[str]
    environment: dict[str, str]
    may_run_out: bool = False


def draw(random: Random, choices: Choices, chance: float) -> list[str]:
    return [
        flag
        for pattern, values in choices
        if random.random() < chance
        for flag in pattern.format(random.choice(values)).split()
    ]


def common_flags(random: Random, collector: str) -> list[str]:
    flags = [
        f"-XX:ParallelGCThreads={random.choice((2, 2, 3, 8, 64))}",
        f"-XX:GCDelaySeed={random.getrandbits(32)}",
        *draw(random, UNOBTRUSIVE, 0.5),
        *draw(random, FAILURES, 0.3),
    ]
    if collector == "g1" or "cms" in collector.lower():
        flags += draw(random, G1 if collector == "g1" else CMS, 0.5) + draw(random, CONCURRENT, 0.3)
    elif collector == "shenandoah":
        flags += draw(random, SHENANDOAH, 0.5) + draw(random, CONCURRENT, 0.3)
    elif collector in LINE_HEAPS:
        flags += draw(random, LINES, 0.5)
    elif random.random() < 0.2:
        flags.append("-XX:ParallelGCThreads=1")
    return flags


def workload_case(random: Random, collector: str) -> Case:
    scale = random.choice((0.005, 0.01, ROOMY_SCALE, 0.05))
    job = (
        "run",
        random.choice(WORKLOADS),
        "--scale",
        str(scale),
        "--seed",
        str(random.randrange(4)),
        "--mutators",
        str(random.choice((1, 1, 2, 5, 16))),
    )
    heap = max(3, round(random.choice((3, 4, 5, 6, 8, 12, 24, ROOMY_MIB)) * scale / ROOMY_SCALE))
    flags = [
        "--collector",
        collector,
        f"-Xmx{heap}m",
        *VERIFIED,
        *common_flags(random, collector),
        *draw(random, ANY_COLLECTOR, 0.2),
        *draw(random, () if collector in ("g1", *LINE_HEAPS) else CLASSIC, 0.2),
    ]
    if collector in LINE_HEAPS and random.random() < 0.3:
        flags.append("-XX:+GCConservativeRoots")
    allocations = round(scale * 1e8)
    flags += draw(
        random,
        (
            ("-Xms{}m", (2, heap)),
            ("-Xmn{}k", (max(heap * 64, 1024), heap * 256)),
            ("-XX:+ScavengeALot -XX:ScavengeALotInterval={}", (allocations // 30,)),
        ),
        0.5,
    )
    flags += draw(
        random,
        (
            ("-XX:+FullGCALot -XX:FullGCALotInterval={}", (allocations // 10,)),
            ("-XX:+CommitFailureALot -XX:CommitFailureALotInterval={}", (2, 5)),
            ("-XX:{}", ("+UseNUMA",)),
        ),
        0.15,
    )
    if "-XX:GCTerminationPolicy=spin" in flags:
        flags.append("-XX:ParallelGCThreads=3")  # Dozens that spin on a few CPUs only take long.
    if any(flag.startswith("-XX:MaxGCPauseMillis") for flag in flags):
        flags += ["-XX:-VerifyBeforeGC", "-XX:-VerifyAfterGC"]  # Their time would shrink eden to nothing.
    machine = {"HWLOC_SYNTHETIC": "numa:3 pu:1"} if "-XX:+UseNUMA" in flags else {}
    return Case(
        job,
        flags,
        machine,
        may_run_out=heap < ROOMY_MIB * max(1, scale / ROOMY_SCALE) or "-XX:+CommitFailureALot" in flags,
    )


def random_case(random: Random, kit: Mapping[str, Sequence[str]], collectors: Sequence[str]) -> Case:
    """A workload or, for references, critical sections and permanent objects, a case of `gclab check`."""
    collector = random.choice(collectors)
    if random.random() < 0.6:
        return workload_case(random, collector)
    job = (
        "check",
        collector,
        "--case",
        random.choice(kit[collector]),
        "--seed",
        str(random.getrandbits(32)),
        "--timeout",
        "120",
    )
    # Some cases are under jdk7, which lacks a few of the flags.
    flags = ["-XX:+IgnoreUnrecognizedVMOptions", *common_flags(random, collector)]
    # The kit compares the whole heap after each pause, and would do little else under cycles on a timer.
    return Case(job, [flag for flag in flags if not flag.startswith("-XX:CMSWaitDuration")], {})
