package dev.tcppool.test;

import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * What the {@code @SpringBootTest}s of this package find and start.
 */
@SpringBootConfiguration
@EnableAutoConfiguration
@Import(Checkout.class)
class ShopApplication {

}
