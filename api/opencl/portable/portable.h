#pragma once

#include "core/edit/portable.h"

api_porter opencl_port_call;
