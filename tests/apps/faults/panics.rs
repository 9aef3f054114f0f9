// Panics after using OpenCL: by itself, or with "driver" inside Rusticl, which takes only UTF-8.
use std::ffi::c_void;
use std::ptr::{null, null_mut};

type Handle = *mut c_void;

#[link(name = "OpenCL")]
extern "C" {
    fn clGetPlatformIDs(count: u32, platforms: *mut Handle, found: *mut u32) -> i32;
    fn clGetDeviceIDs(platform: Handle, kind: u64, count: u32, devices: *mut Handle,
                      found: *mut u32) -> i32;
    fn clCreateContext(properties: *const isize, count: u32, devices: *const Handle,
                       notify: Handle, data: Handle, status: *mut i32) -> Handle;
    fn clCreateProgramWithSource(context: Handle, count: u32, texts: *const *const u8,
                                 lengths: *const usize, status: *mut i32) -> Handle;
    fn clCreateKernel(program: Handle, name: *const u8, status: *mut i32) -> Handle;
}

fn main() {
    let (mut platform, mut device) = (null_mut(), null_mut());
    unsafe {
        clGetPlatformIDs(1, &mut platform, null_mut());
        clGetDeviceIDs(platform, 0xffffffff, 1, &mut device, null_mut());
        let context = clCreateContext(null(), 1, &device, null_mut(), null_mut(), null_mut());
        let text = b"kernel void k(void) {}\0".as_ptr();
        let program = clCreateProgramWithSource(context, 1, &text, null(), null_mut());
        if std::env::args().any(|word| word == "driver") {
            clCreateKernel(program, b"\xff\0".as_ptr(), null_mut());
        }
    }
    panic!("no tiles in {}", "the map");
}
