/**
 * Runs the kernels of {@code io.batchmill.kernel} on an OpenCL device through TornadoVM.
 *
 * <p>Start at {@link TornadoProvider}, which {@code core} finds at run time. Each kernel has a
 * class, such as {@link DrawPlan}, that holds its TornadoVM execution plan, cuts the input into
 * {@link Tile}s, and runs them with a {@link Launcher}. A new kernel's plan is added to {@link
 * Device.Plans} and called from {@link TornadoKernels}.
 *
 * <p>Whole hops start at {@link HopPlan}. It keeps the graph in {@link ResidentSegments}, and a
 * {@link HopPass} launches {@link FindKernel}, {@link DrawKernels}, {@link GatherKernel} and {@link
 * NumberingKernels} on the {@link DeviceMemory}.
 */
package io.batchmill.tornado;
