#include "api/cuda/replay/portable.h"

/* The recorder has made each call one that any machine can make. */
bool cuda_port_call(G_GNUC_UNUSED struct porting *porting, G_GNUC_UNUSED const struct call *call)
{
    return false;
}
