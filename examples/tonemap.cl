/* Maps a high-dynamic-range picture to 8 bits by equalizing its histogram of brightness. */
#define BINS 256
#define DARKEST_STOP -12.0f
#define STOPS 20.0f

float luminance(float4 pixel)
{
    return dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
}

int bin_of(float brightness)
{
    float position = (log2(brightness) - DARKEST_STOP) / STOPS;
    return min(convert_int_sat(position * BINS), BINS - 1);
}

kernel void expose(global float4 *pixels, float gain)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    pixels[i].xyz *= gain;
}

kernel void count_brightness(global const float4 *pixels, global uint *histogram)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float4 pixel = pixels[i];
    if (pixel.w < 0.5f)
        return;
    atomic_inc(&histogram[bin_of(luminance(pixel))]);
}

kernel void accumulate(global uint *histogram)
{
    for (int bin = 1; bin < BINS; bin++)
        histogram[bin] += histogram[bin - 1];
}

kernel void equalize(global const float4 *pixels, global const uint *histogram, global uchar4 *out)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float brightness = luminance(pixels[i]);
    float level = (float)histogram[bin_of(brightness)] / histogram[BINS - 1];
    out[i] = convert_uchar4_sat(pixels[i] * (255.0f * level / brightness));
}
