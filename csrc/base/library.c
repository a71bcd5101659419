/* What the library says about itself. */
#include "base/simd.h"

const char *antloci_version(void)
{
    return ANTLOCI_VERSION;
}

const char *antloci_status_message(antloci_status status)
{
    switch (status) {
    case ANTLOCI_OK:
        return "success";
    case ANTLOCI_BAD_ARGUMENT:
        return "an argument is missing or out of range";
    case ANTLOCI_NO_MEMORY:
        return "the job does not fit in memory";
    case ANTLOCI_CANCELLED:
        return "the job was cancelled";
    case ANTLOCI_BAD_SCORE:
        return "a score is NaN, infinite, or outside the range of the deposit rule";
    }
    return "unknown status";
}

int antloci_uses_avx2(const antloci_context *context)
{
#ifdef ANTLOCI_HAVE_AVX2
    return !(context && context->baseline_only) && __builtin_cpu_supports("avx2") &&
           __builtin_cpu_supports("bmi2");
#else
    (void)context;
    return 0;
#endif
}

const char *antloci_instruction_set(const antloci_context *context)
{
    return antloci_uses_avx2(context) ? "avx2" : "baseline";
}
