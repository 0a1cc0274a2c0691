package com.example.shop;

import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

import com.example.shop.OrdersController.Order;
import dev.tcppool.TcpPools;
import dev.tcppool.server.TcpHandler;

/**
 * The application's own server, which it calls at the port that the registry lists.
 */
@RestController
@ConditionalOnProperty("tcp-pool.server.port")
class OwnServer {

	private final TcpPools pools;

	OwnServer(TcpPools pools) {
		this.pools = pools;
	}

	@Bean
	TcpHandler nextOrder() {
		return TcpHandler.json(Order.class, (order) -> new Order(order.id() + 1));
	}

	@GetMapping("/own")
	String own() {
		try {
			return this.pools.create("shop", (pool) -> pool.maxPerInstance(1))
				.sendAndReceive(new Order(42), Order.class)
				.toString();
		}
		finally {
			this.pools.remove("shop");
		}
	}

}
