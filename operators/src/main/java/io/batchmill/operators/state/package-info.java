/**
 * Backs the state stores of {@code core} with Flink's keyed state. Start at {@link KeyGroups},
 * which opens one store for each key group of an operator.
 */
package io.batchmill.operators.state;
