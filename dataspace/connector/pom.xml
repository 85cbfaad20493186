<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>testlab</groupId>
    <artifactId>dataspace</artifactId>
    <version>0</version>
  </parent>
  <artifactId>connector</artifactId>

  <properties>
    <tractusx.version>0.10.0</tractusx.version>
    <edc.version>0.13.0</edc.version>
  </properties>

  <!-- Gradle, which the makers use, takes the newest of two versions. Maven takes the nearest. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.19.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.eclipse.edc</groupId>
        <artifactId>jetty-core</artifactId>
        <version>${edc.version}</version>
        <exclusions>
          <!-- A parent POM, for which no jar exists. -->
          <exclusion><groupId>org.eclipse.jetty.websocket</groupId><artifactId>jetty-websocket</artifactId></exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <!-- The control plane and the data plane in one process, as in the makers' edc-runtime-memory. -->
  <dependencies>
    <dependency>
      <groupId>org.eclipse.tractusx.edc</groupId>
      <artifactId>edc-controlplane-base</artifactId>
      <version>${tractusx.version}</version>
      <exclusions>
        <!-- What talks to a wallet. WalletExtension stands in. -->
        <exclusion><groupId>org.eclipse.edc</groupId><artifactId>controlplane-dcp-bom</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.edc</groupId><artifactId>federatedcatalog-dcp-bom</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.tractusx.edc</groupId><artifactId>bdrs-client</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.tractusx.edc</groupId><artifactId>tx-dcp</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.tractusx.edc</groupId><artifactId>tx-dcp-sts-dim</artifactId></exclusion>
        <!-- Cloud storage, whose SDKs look for credentials on the network. -->
        <exclusion><groupId>org.eclipse.edc.azure</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.edc.aws</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.eclipse.tractusx.edc</groupId>
      <artifactId>edc-dataplane-base</artifactId>
      <version>${tractusx.version}</version>
      <exclusions>
        <!-- For a data plane whose control plane is another process. -->
        <exclusion><groupId>org.eclipse.edc</groupId><artifactId>data-plane-selector-client</artifactId></exclusion>
        <!-- The wallet and cloud storage, as above. -->
        <exclusion><groupId>org.eclipse.edc</groupId><artifactId>identity-did-core</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.edc</groupId><artifactId>identity-did-web</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.tractusx.edc</groupId><artifactId>tx-dcp-sts-dim</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.edc.azure</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.edc.aws</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>

    <!-- What the extensions here compile against. -->
    <dependency>
      <groupId>org.eclipse.tractusx.edc</groupId>
      <artifactId>bdrs-client-spi</artifactId>
      <version>${tractusx.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>identity-trust-spi</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>identity-did-spi</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>verifiable-credentials-spi</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>jetty-core</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>control-plane-core</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>contract-spi</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>transfer-spi</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.edc</groupId>
      <artifactId>store-lib</artifactId>
      <version>${edc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <version>12.0.21</version>
    </dependency>
    <dependency>
      <groupId>com.nimbusds</groupId>
      <artifactId>nimbus-jose-jwt</artifactId>
      <version>10.3</version>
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
