/**
 * Blocks of rows, the unit in which parsed input moves between operators. Start at {@link
 * RowBlock}, which names the columns that all feeds share. A feed's reader fills a {@link
 * RowBlockBuilder}.
 */
package io.batchmill.block;
