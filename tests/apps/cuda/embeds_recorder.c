/* Ships the recorder, and launches a kernel that reads a null pointer. It needs no toolkit. */
#include <crashtool.h>
#include <stddef.h>

int cuInit(unsigned flags);
int cuCtxCreate_v2(void **context, unsigned flags, int device);
int cuCtxSynchronize(void);
int cuModuleLoadData(void **module, const char *image);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned shared, void *stream, void **parameters, void **extra);

static const char ptx[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                          ".visible .entry peek(.param .u64 at)\n"
                          "{ .reg .b64 %a; ld.param.u64 %a, [at]; ld.global.u64 %a, [%a]; ret; }\n";

int main(void)
{
    void *context;
    void *module;
    void *function;
    void *nowhere = NULL;
    crashtool_start("peeker", "1.2");
    if (cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuModuleLoadData(&module, ptx) ||
        cuModuleGetFunction(&function, module, "peek"))
        return 2;

    cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&nowhere}, NULL);
    return cuCtxSynchronize() != 0;
}
