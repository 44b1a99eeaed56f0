/**
 * The data-parallel work (shuffle, draw, exclude, pad, and whole hops), and the choice of a back
 * end to run it.
 *
 * <p>Start at {@link Kernels}, which {@link KernelChoice} opens. {@link CpuKernels} is the plain
 * Java back end, and a device back end is a {@link KernelProvider}. Both call {@link KernelBodies}
 * and {@link HopBodies}, so they give the same results. A {@link HopBackEnd} decides whether a
 * {@link HopRequest} goes to {@link DeviceKernels}.
 *
 * <p>A new kernel is a method of {@link Kernels} and a constant of {@link Kernel}. It also needs
 * code in {@link CpuKernels}, {@link DelegatingKernels}, {@link SelfCheck} and the module {@code
 * tornado-kernels}.
 */
package io.batchmill.kernel;
