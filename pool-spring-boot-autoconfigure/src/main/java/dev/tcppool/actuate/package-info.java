/**
 * Health, meters, observations and the endpoint.
 */
@NullMarked
package dev.tcppool.actuate;

import org.jspecify.annotations.NullMarked;
