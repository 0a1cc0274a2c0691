<configuration>
	<appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
		<target>System.err</target>
		<encoder>
			<pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %msg%n</pattern>
		</encoder>
	</appender>
	<!-- It logs a stack trace for every call while the registry is away. -->
	<logger name="org.springframework.cloud.loadbalancer.core" level="OFF"/>
	<root level="${log:-ERROR}">
		<appender-ref ref="stderr"/>
	</root>
</configuration>
