/**
 * Forks JVMs, puts clients under load and reports the figures.
 */
@NullMarked
package dev.tcppool.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
