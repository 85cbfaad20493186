<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>testlab</groupId>
    <artifactId>dataspace</artifactId>
    <version>0</version>
  </parent>
  <artifactId>registry</artifactId>

  <properties>
    <basyx.version>2.0.0-milestone-05</basyx.version>
  </properties>

  <!-- The Spring Boot that this BaSyx was built with. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>3.4.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.eclipse.digitaltwin.basyx</groupId>
      <artifactId>basyx.aasregistry-service</artifactId>
      <version>${basyx.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.digitaltwin.basyx</groupId>
      <artifactId>basyx.aasregistry-service-basemodel</artifactId>
      <version>${basyx.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.digitaltwin.basyx</groupId>
      <artifactId>basyx.aasregistry-service-inmemory-storage</artifactId>
      <version>${basyx.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
