#pragma once

#include "core/edit/portable.h"

api_porter cuda_port_call;
