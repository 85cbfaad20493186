package testlab.dataspace;

import java.nio.file.Path;
import org.eclipse.edc.iam.did.spi.resolution.DidPublicKeyResolver;
import org.eclipse.edc.iam.identitytrust.spi.SecureTokenService;
import org.eclipse.edc.runtime.metamodel.annotation.Inject;
import org.eclipse.edc.runtime.metamodel.annotation.Provider;
import org.eclipse.edc.spi.iam.AudienceResolver;
import org.eclipse.edc.spi.iam.IdentityService;
import org.eclipse.edc.spi.result.Result;
import org.eclipse.edc.spi.security.Vault;
import org.eclipse.edc.spi.system.ServiceExtension;
import org.eclipse.edc.spi.system.ServiceExtensionContext;
import org.eclipse.tractusx.edc.spi.identity.mapper.BdrsClient;

/** Provides what a connector would get from a wallet, a DID resolver and the directory of business partners. */
public class WalletExtension implements ServiceExtension {
    @Inject
    private Vault vault;

    private Wallet wallet;

    @Override
    public void initialize(ServiceExtensionContext context) {
        var config = context.getConfig();
        wallet = new Wallet(config.getString("edc.iam.issuer.id"), Path.of(config.getString("testlab.members")));
        vault.storeSecret(config.getString("edc.transfer.proxy.token.signer.privatekey.alias"), wallet.privateJwk());
        vault.storeSecret(config.getString("edc.transfer.proxy.token.verifier.publickey.alias"), wallet.publicJwk());
    }

    @Provider
    public IdentityService identityService() {
        return new MemberIdentity(wallet);
    }

    @Provider
    public SecureTokenService secureTokenService() {
        return (claims, scope) -> wallet.sign(claims);
    }

    @Provider
    public DidPublicKeyResolver didPublicKeyResolver() {
        return wallet::publicKeyOf;
    }

    @Provider
    public BdrsClient bdrsClient() {
        return Wallet::didOf;
    }

    @Provider
    public AudienceResolver audienceResolver() {
        return message -> Result.success(Wallet.didOf(message.getCounterPartyId()));
    }
}
