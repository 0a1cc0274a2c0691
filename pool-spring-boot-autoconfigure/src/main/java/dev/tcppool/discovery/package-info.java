/**
 * Turns what a Spring Cloud registry client answers into a clean list of instances.
 */
@NullMarked
package dev.tcppool.discovery;

import org.jspecify.annotations.NullMarked;
