/* Quick 64-bit hashes, to know a candidate or an edit again. They are never stored. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_bytes(const void *data, size_t size)
{
    uint64_t hash = size;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (; at < size; at++)
        hash = hash_mix(hash, ((const uint8_t *)data)[at]);
    return hash;
}

static inline uint64_t hash_text(const char *text)
{
    return text ? hash_bytes(text, strlen(text)) : 0;
}

static inline uint64_t hash_words(const uint64_t *words, size_t size)
{
    return hash_mix(hash_bytes(words, size), 0);
}

/* The hash of a few numbers. */
#define KEY(...)                                                                                   \
    hash_words((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))
