package testlab.dataspace;

import static org.eclipse.edc.protocol.dsp.spi.type.Dsp08Constants.DSP_SCOPE_V_08;
import static org.eclipse.edc.protocol.dsp.spi.type.Dsp08Constants.V_08;
import static org.eclipse.edc.protocol.dsp.spi.type.Dsp2025Constants.DSP_SCOPE_V_2025_1;
import static org.eclipse.edc.protocol.dsp.spi.type.Dsp2025Constants.V_2025_1;

import java.net.URI;
import org.eclipse.edc.jsonld.spi.JsonLd;
import org.eclipse.edc.participantcontext.spi.identity.ParticipantIdentityResolver;
import org.eclipse.edc.protocol.spi.DataspaceProfileContext;
import org.eclipse.edc.protocol.spi.DataspaceProfileContextRegistry;
import org.eclipse.edc.protocol.spi.DefaultParticipantIdExtractionFunction;
import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.runtime.metamodel.annotation.Provider;
import org.eclipse.edc.spi.iam.ClaimToken;
import org.eclipse.edc.spi.system.ServiceExtension;
import org.eclipse.edc.spi.system.ServiceExtensionContext;

/** Sets up both protocols as Tractus-X EDC 0.12 has them: BPNs in DSP 0.8, and DIDs and the 2025/9 terms in 2025-1. */
public class ProtocolsExtension implements ServiceExtension {
    private static final String DSP_08 = "dataspace-protocol-http";
    private static final String AUTH = "https://w3id.org/tractusx/auth/";
    private static final String POLICY_CONTEXT = PolicyExtension.NAMESPACE + "context.jsonld";

    @Inject
    private DataspaceProfileContextRegistry profiles;

    @Inject
    private JsonLd jsonLd;

    @Override
    public void initialize(ServiceExtensionContext context) {
        var root = context.getConfig().getString("edc.dsp.callback.address");
        profiles.register(new DataspaceProfileContext(DSP_08, V_08, () -> root, ProtocolsExtension::bpnIn));
        profiles.register(
                new DataspaceProfileContext(DSP_08 + ":2025-1", V_2025_1, () -> root + V_2025_1.path(), didInToken()));

        serveContext("odrl.jsonld");
        serveContext("context.jsonld");
        jsonLd.registerNamespace("tx", "https://w3id.org/tractusx/v0.0.1/ns/", DSP_SCOPE_V_08);
        jsonLd.registerNamespace("tx-auth", AUTH, DSP_SCOPE_V_08);
        jsonLd.registerNamespace("cx-policy", "https://w3id.org/catenax/policy/", DSP_SCOPE_V_08);
        jsonLd.registerContext(AUTH + "v1.0.0", DSP_SCOPE_V_2025_1);
        jsonLd.registerContext(POLICY_CONTEXT, DSP_SCOPE_V_2025_1);
        jsonLd.registerNamespace("tx-auth", AUTH, ManagementExtension.SCOPE);
        jsonLd.registerContext(POLICY_CONTEXT, ManagementExtension.SCOPE);
    }

    @Provider
    public DefaultParticipantIdExtractionFunction didInToken() {
        return token -> Wallet.didOf(bpnIn(token));
    }

    @Provider
    public ParticipantIdentityResolver ownId(ServiceExtensionContext context) {
        var did = context.getConfig().getString("edc.participant.id");
        return (participant, protocol) -> DSP_08.equals(protocol) ? Wallet.bpnOf(did) : did;
    }

    private static String bpnIn(ClaimToken token) {
        return token.getStringClaim("bpn");
    }

    private void serveContext(String name) {
        var file = getClass().getResource("/contexts/" + name);
        jsonLd.registerCachedDocument(PolicyExtension.NAMESPACE + name, URI.create(file.toString()));
    }
}
