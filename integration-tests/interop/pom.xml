<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>dev.tcppool</groupId>
		<artifactId>integration-tests</artifactId>
		<version>0.1.0-SNAPSHOT</version>
	</parent>

	<artifactId>interop-tests</artifactId>
	<description>Runs the manual's protocol examples against other projects' servers</description>

	<properties>
		<!-- Many short-lived applications: compiling them fully would cost more than it saves. -->
		<argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
		<forkCount>${spring.forks}</forkCount>
		<hapi.version>2.6.0</hapi.version>
		<j2mod.version>3.2.1</j2mod.version>
		<j8583.version>2.0.0</j8583.version>
		<jsmpp.version>3.0.1</jsmpp.version>
	</properties>

	<dependencies>
		<dependency>
			<groupId>io.netty</groupId>
			<artifactId>netty-pkitesting</artifactId>
			<scope>test</scope>
		</dependency>

		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-webmvc</artifactId>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>org.springframework.integration</groupId>
			<artifactId>spring-integration-ip</artifactId>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>ca.uhn.hapi</groupId>
			<artifactId>hapi-base</artifactId>
			<version>${hapi.version}</version>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>ca.uhn.hapi</groupId>
			<artifactId>hapi-structures-v251</artifactId>
			<version>${hapi.version}</version>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>com.ghgande</groupId>
			<artifactId>j2mod</artifactId>
			<version>${j2mod.version}</version>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>net.sf.j8583</groupId>
			<artifactId>j8583</artifactId>
			<version>${j8583.version}</version>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>org.jsmpp</groupId>
			<artifactId>jsmpp</artifactId>
			<version>${jsmpp.version}</version>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>com.google.protobuf</groupId>
			<artifactId>protobuf-java</artifactId>
			<scope>test</scope>
		</dependency>
	</dependencies>
</project>
