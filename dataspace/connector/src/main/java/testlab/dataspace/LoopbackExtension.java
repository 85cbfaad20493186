package testlab.dataspace;

import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.spi.system.ServiceExtension;
import org.eclipse.edc.spi.system.ServiceExtensionContext;
import org.eclipse.edc.web.jetty.JettyService;

/** Binds every listener to loopback. The connector has no setting for that, and listens on all interfaces. */
public class LoopbackExtension implements ServiceExtension {
    @Inject
    private JettyService jetty;

    @Override
    public void initialize(ServiceExtensionContext context) {
        jetty.addConnectorConfigurationCallback(connector -> connector.setHost("127.0.0.1"));
    }
}
