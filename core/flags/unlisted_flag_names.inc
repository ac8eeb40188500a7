// The -XX: flags that deployments use and the recorded JVMs do not list, in the form of jvm_flag_names.inc.
// No script makes this file.

/// JDK 8 accepts these, most of them as obsolete.
constexpr std::string_view kUnlistedInJdk8 = R"(
+AutoShutdownNMT +CMSPermGenPrecleaningEnabled +CMSPermGenSweepingEnabled +PrintRevisitStats +UseISM +UseMPSS
+UseOldInlining +UsePermISM +UseSplitVerifier +UseStringCache +UseVectoredExceptions AdaptivePermSizeWeight=
CMSInitiatingPermOccupancyFraction= CMSRevisitStackSize= CMSTriggerPermRatio= MaxPermHeapExpansion=
MaxTLERatio= MinPermHeapExpansion= PermGenPadding= PermMarkSweepDeadRatio= SegmentedHeapDumpThreshold=
TLEFragmentationRatio= TLEThreadRatio=
)";

/// From the releases in between, other vendors' builds and other platforms.
constexpr std::string_view kInOtherBuilds = R"(
+AlwaysMergeDMB +AsyncDeflateIdleMonitors +AvoidUnalignedAccesses +EnableResourceManagementTLABCache
+G1ReclaimDeadHumongousObjectsAtYoungGC +G1TraceReclaimDeadHumongousObjectsAtYoungGC +NearCpool
+ResourceManagement +UseAppCDS +UseBarriersForVolatile +UseBlockZeroing +UseBsdPosixThreadCPUClocks +UseCRC32
+UseCryptoPmullForCRC32 +UseLSE +UseNeon +UseNewFieldLayout +UseSIMDForArrayEquals +UseSIMDForMemoryOps
+UseSimpleArrayEquals AllocateOldGenAt= BlockZeroingLowLimit= CRaCCheckpointTo= CRaCEngine= CRaCRestoreFrom=
OnSpinWaitInst= OnSpinWaitInstCount= ResourceManagementSampleInterval= SoftwarePrefetchHintDistance=
UseBranchProtection= UseSVE=
)";
