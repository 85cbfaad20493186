package testlab.dataspace;

import java.util.List;
import org.eclipse.edc.jsonld.spi.JsonLd;
import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.spi.system.ServiceExtension;
import org.eclipse.edc.spi.system.ServiceExtensionContext;
import org.eclipse.edc.spi.types.TypeManager;
import org.eclipse.edc.web.jersey.providers.jsonld.JerseyJsonLdInterceptor;
import org.eclipse.edc.web.spi.WebService;
import org.eclipse.tractusx.edc.agreements.retirement.api.v3.AgreementsRetirementApiV3Controller;
import org.eclipse.tractusx.edc.api.edr.v3.EdrCacheApiV3Controller;

/** Lets the Tractus-X APIs for EDRs and retirement read and write JSON-LD. In this EDC, each API must ask for that. */
public class ManagementExtension implements ServiceExtension {
    static final String SCOPE = "MANAGEMENT_API";

    @Inject
    private WebService web;

    @Inject
    private JsonLd jsonLd;

    @Inject
    private TypeManager types;

    @Override
    public void initialize(ServiceExtensionContext context) {
        for (var api : List.of(EdrCacheApiV3Controller.class, AgreementsRetirementApiV3Controller.class)) {
            var interceptor = new JerseyJsonLdInterceptor(jsonLd, types, "json-ld", SCOPE);
            web.registerDynamicResource("management", api, interceptor);
        }
    }
}
