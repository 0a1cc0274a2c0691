/**
 * What callers see while a fleet changes, slows and fails.
 */
@NullMarked
package dev.tcppool.benchmarks.scenarios;

import org.jspecify.annotations.NullMarked;
