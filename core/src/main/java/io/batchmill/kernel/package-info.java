/**
 * The data-parallel loops (shuffle, draw, exclude and pad), and the choice of a back end to run
 * them.
 *
 * <p>Start at {@link Kernels}, which {@link KernelChoice} opens. {@link CpuKernels} is the plain
 * Java back end, and a device back end is a {@link KernelProvider}. Both call {@link KernelBodies},
 * so they give the same results.
 *
 * <p>A new kernel is a method of {@link Kernels} and a constant of {@link Kernel}. It also needs
 * code in {@link CpuKernels}, {@link DelegatingKernels}, {@link SelfCheck} and the module {@code
 * tornado-kernels}.
 */
package io.batchmill.kernel;
