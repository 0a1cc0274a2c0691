/**
 * Properties and Spring Boot wiring.
 */
@NullMarked
package dev.tcppool.autoconfigure;

import org.jspecify.annotations.NullMarked;
