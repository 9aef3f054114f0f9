#include "api/cuda/binary/module_code.h"

#include "api/cuda/binary/fatbin.h"
#include "api/cuda/binary/image.h"

bool module_has_ptx(const struct call *load)
{
    const struct value *image = call_value(load, MEANS_BINARY);
    return value_byte_count(call_argument(load, "ptx")) > 0 ||
           (image->bytes &&
            image_has_ptx(g_bytes_get_data(image->bytes, NULL), value_byte_count(image)));
}

char *module_ptx(const struct call *load)
{
    const struct value *image = call_value(load, MEANS_BINARY);
    if (value_byte_count(call_argument(load, "ptx")) > 0)
        return value_text(call_argument(load, "ptx"));
    return image->bytes ? image_ptx(g_bytes_get_data(image->bytes, NULL), value_byte_count(image))
                        : NULL;
}
